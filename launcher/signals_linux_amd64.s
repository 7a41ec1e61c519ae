#include "textflag.h"

// The kernel calls a handler with the siginfo in SI, and restores every register afterwards.
TEXT handleSignal<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ ·signalPipe(SB), DI
	MOVQ $24, DX
	MOVQ $1, AX // write
	SYSCALL
	RET

// A positive si_code means that the kernel raised the signal for a fault in jvet.
TEXT handleFault<>(SB), NOSPLIT|NOFRAME, $0
	CMPL 8(SI), $0
	JGT  ownFault
	JMP  handleSignal<>(SB)

ownFault:
	MOVQ ·runtimeHandler(SB), AX
	JMP  AX

// func getHandlerAddresses() (ordinary, fault uintptr)
TEXT ·getHandlerAddresses(SB), NOSPLIT, $0-16
	LEAQ handleSignal<>(SB), AX
	MOVQ AX, ordinary+0(FP)
	LEAQ handleFault<>(SB), AX
	MOVQ AX, fault+8(FP)
	RET
