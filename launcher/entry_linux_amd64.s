#include "textflag.h"

DATA processorLimit<>+0(SB)/13, $"GOMAXPROCS=1\x00"
GLOBL processorLimit<>(SB), RODATA|NOPTR, $13

DATA observerName<>+0(SB)/14, $"jvet-observer\x00"
GLOBL observerName<>(SB), RODATA|NOPTR, $14

// jvet_entry is the process entry point when the linker is given -E=jvet_entry. See entry_linux.go.
TEXT jvet_entry(SB), NOSPLIT|NOFRAME, $0
	// If argv[0] is observerName, fork and exit in the parent, with status 1 if the fork failed.
	MOVQ 8(SP), SI
	LEAQ observerName<>(SB), DI
	MOVQ $14, CX
	REP; CMPSB
	JNE  saveSignals
	MOVQ $57, AX
	SYSCALL
	TESTQ AX, AX
	JZ   saveSignals
	SHRQ $63, AX
	MOVQ AX, DI
	MOVQ $231, AX
	SYSCALL

saveSignals:
	// rt_sigprocmask(SIG_BLOCK, NULL, &inheritedMask, 8)
	MOVQ $0, DI
	MOVQ $0, SI
	LEAQ ·inheritedMask(SB), DX
	MOVQ $8, R10
	MOVQ $14, AX
	SYSCALL

	// rt_sigaction(DI, NULL, &inheritedActions[DI], 8) for each signal
	LEAQ ·inheritedActions(SB), DX

nextSignal:
	INCQ DI
	ADDQ $32, DX
	MOVQ $13, AX
	SYSCALL
	CMPQ DI, $64
	JLT  nextSignal

	// The stack holds argc, argv, NULL, envp, NULL.
	MOVQ 0(SP), AX
	LEAQ 8(SP)(AX*8), SI

nextVariable:
	ADDQ  $8, SI
	MOVQ  (SI), DI
	TESTQ DI, DI
	JZ    done
	CMPB  0(DI), $'G'
	JNE   nextVariable
	CMPB  1(DI), $'O'
	JNE   nextVariable
	MOVB  $1, 0(DI)
	JMP   nextVariable

done:
	// Move argc, argv and its NULL down, and insert processorLimit before envp: twice, to keep the stack aligned.
	MOVQ SP, SI
	LEAQ -16(SI), DI
	MOVQ DI, SP
	LEAQ 2(AX), CX
	REP; MOVSQ
	LEAQ processorLimit<>(SB), AX
	MOVQ AX, 0(DI)
	MOVQ AX, 8(DI)
	MOVB $1, ·hasEntryPoint(SB)
	JMP _rt0_amd64_linux(SB)
