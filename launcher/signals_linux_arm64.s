#include "textflag.h"

// The kernel calls a handler with the siginfo in R1, and restores every register afterwards.
TEXT handleSignal<>(SB), NOSPLIT|NOFRAME, $0
	MOVD ·signalPipe(SB), R0
	MOVD $24, R2
	MOVD $64, R8 // write
	SVC
	RET

// A positive si_code means that the kernel raised the signal for a fault in jvet.
TEXT handleFault<>(SB), NOSPLIT|NOFRAME, $0
	MOVW 8(R1), R9
	CMP  $0, R9
	BGT  ownFault
	JMP  handleSignal<>(SB)

ownFault:
	MOVD ·runtimeHandler(SB), R9
	JMP  (R9)

// func getHandlerAddresses() (ordinary, fault uintptr)
TEXT ·getHandlerAddresses(SB), NOSPLIT, $0-16
	MOVD $handleSignal<>(SB), R0
	MOVD R0, ordinary+0(FP)
	MOVD $handleFault<>(SB), R0
	MOVD R0, fault+8(FP)
	RET
