package dataflow

// Reason describes the use behind a Restriction. It is a format whose %s is the subject; the position of the use follows it in a message.
type Reason string

// The reasons for a Restriction.
const (
	ReasonUnknownUse     Reason = "%s is used other than as JVM options"
	ReasonUnknownCommand Reason = "%s is passed to a program that is not known to be java"
	reasonAfterArgument  Reason = "%s follows an argument that is not a JVM option"
	reasonInsideWord     Reason = "%s is part of a longer argument"
	ReasonOneArgument    Reason = "%s is passed as exactly one argument"
	reasonOptionValue    Reason = "%s is the value of another program's option"
	ReasonPositional     Reason = "%s is read by position"
	ReasonIterated       Reason = "%s is iterated over"
	ReasonTested         Reason = "%s is compared or matched"
	ReasonEmptiness      Reason = "%s would become empty, and is tested for that"
	ReasonTransformed    Reason = "%s is measured or transformed"
	ReasonNamed          Reason = "%s may be read by name"
	ReasonPiped          Reason = "%s is written to a pipe or a file"
	ReasonSeparator      Reason = "%s is split or joined under the IFS that is set"
	ReasonProbe          Reason = "%s is used to probe the JDK"
	ReasonNounset        Reason = "%s would become an empty array, which set -u rejects before bash 4.4, when it is expanded"
	ReasonMatrix         Reason = "%s is one of the values of a matrix or a loop"
	ReasonAlias          Reason = "%s is reused through a YAML alias"
	ReasonTooComplex     Reason = "the file has too many assignments to follow %s"
	reasonTemplate       Reason = "%s is processed by a template expression"
)
