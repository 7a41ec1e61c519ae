#include "textflag.h"

DATA processorLimit<>+0(SB)/13, $"GOMAXPROCS=1\x00"
GLOBL processorLimit<>(SB), RODATA|NOPTR, $13

DATA observerName<>+0(SB)/14, $"jvet-observer\x00"
GLOBL observerName<>(SB), RODATA|NOPTR, $14

// jvet_entry is the process entry point when the linker is given -E=jvet_entry. See entry_linux.go.
TEXT jvet_entry(SB), NOSPLIT|NOFRAME, $0
	// If argv[0] is observerName, fork and exit in the parent, with status 1 if the fork failed.
	MOVD 8(RSP), R1
	MOVD $observerName<>(SB), R2

nextByte:
	MOVBU.P 1(R1), R3
	MOVBU.P 1(R2), R4
	CMP     R3, R4
	BNE     saveSignals
	CBNZ    R3, nextByte

	MOVD $17, R0 // clone(SIGCHLD, NULL)
	MOVD $0, R1
	MOVD $220, R8
	SVC
	CBZ  R0, saveSignals
	LSR  $63, R0
	MOVD $94, R8
	SVC

saveSignals:
	// rt_sigprocmask(SIG_BLOCK, NULL, &inheritedMask, 8)
	MOVD $0, R0
	MOVD $0, R1
	MOVD $·inheritedMask(SB), R2
	MOVD $8, R3
	MOVD $135, R8
	SVC

	// rt_sigaction(R4, NULL, &inheritedActions[R4], 8) for each signal
	MOVD $0, R4
	MOVD $·inheritedActions(SB), R2
	MOVD $134, R8

nextSignal:
	ADD  $1, R4
	ADD  $32, R2
	MOVD R4, R0
	SVC
	CMP  $64, R4
	BLT  nextSignal

	// The stack holds argc, argv, NULL, envp, NULL.
	MOVD 0(RSP), R0
	ADD  $8, RSP, R1
	ADD  R0<<3, R1

nextVariable:
	MOVD.W 8(R1), R2
	CBZ    R2, done
	MOVBU  0(R2), R3
	CMP    $'G', R3
	BNE    nextVariable
	MOVBU  1(R2), R3
	CMP    $'O', R3
	BNE    nextVariable
	MOVD   $1, R3
	MOVB   R3, 0(R2)
	B      nextVariable

done:
	// Move argc, argv and its NULL down, and insert processorLimit before envp: twice, to keep the stack aligned.
	MOVD RSP, R1
	SUB  $16, R1, R2
	MOVD R2, RSP
	ADD  $2, R0

nextWord:
	MOVD.P 8(R1), R3
	MOVD.P R3, 8(R2)
	SUB    $1, R0
	CBNZ   R0, nextWord

	MOVD $processorLimit<>(SB), R3
	STP  (R3, R3), (R2)
	MOVD $1, R3
	MOVB R3, ·hasEntryPoint(SB)
	JMP _rt0_arm64_linux(SB)
