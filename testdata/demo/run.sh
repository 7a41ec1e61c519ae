#!/bin/sh
# Demonstrate jvet: a learned fix for an undersized heap, the container sizing, and a faster start. Usage: run.sh JVET
set -eu
demo=$(cd "$(dirname "$0")" && pwd)
PATH=$(cd "$(dirname "$1")" && pwd):$PATH${JAVA_HOME:+:$JAVA_HOME/bin}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# In a background job jvet would select exec mode, whose report arrives after the next command has started.
export JVET_STATE_DIR="$work/state" JVET_MODE=supervise

print_and_run() {
	printf '\n$ %s\n' "$*"
	"$@"
}

if ! javac -version >/dev/null 2>&1; then
	echo "There is no JDK here, so this is the report on a log saved from the demo program."
	cp "$demo/catalogue.log" .
	print_and_run jvet analyze catalogue.log
	exit
fi
cp "$demo/Catalogue.java" .
javac Catalogue.java

printf '## 1. The heap is too small. The second launch applies the advice of the first.\n'
for report in before.json after.json; do
	print_and_run jvet run --apply learn --report $report -- -Xmx64m -XX:+UseSerialGC -cp . Catalogue 4
done
print_and_run jvet compare before.json after.json

printf '\n## 2. The container that this run needs\n'
print_and_run jvet size --format kubernetes after.json

printf '\n## 3. The Java compiler, without and with a start-up archive\n'
compile='com.sun.tools.javac.Main Catalogue.java'
if print_and_run jvet cache build -- $compile; then
	for apply in none cache; do
		print_and_run jvet run --apply $apply --show never --report $apply.txt -- $compile
		head -1 $apply.txt
	done
fi
