#include "textflag.h"

DATA laneNumbers<>+0(SB)/8, $0x0706050403020100
GLOBL laneNumbers<>(SB), RODATA|NOPTR, $8

DATA lowHalves<>+0(SB)/8, $0x0d0c090805040100
GLOBL lowHalves<>(SB), RODATA|NOPTR, $8

DATA lowBytes<>+0(SB)/4, $0x0c080400
GLOBL lowBytes<>(SB), RODATA|NOPTR, $4

// DI into, SI packed, CX items left, DX width, BX the fifth item's first byte.
// Y4 a shuffle that narrows, Y5 base, Y6 factor, Y7 slope times each lane's item, Y8 eight slopes,
// Y9 to Y11 the lane table, Y12 the greatest number so far.

// ITEMS leaves eight packed items, with their share of the slope, in Y0.
#define ITEMS \
	VMOVDQU     (SI), X0               \
	VINSERTI128 $1, (SI)(BX*1), Y0, Y0 \
	ADDQ        DX, SI                 \
	VPSHUFB     Y9, Y0, Y0             \
	VPSRLVD     Y10, Y0, Y0            \
	VPAND       Y11, Y0, Y0            \
	VPSRAD      $10, Y7, Y1            \
	VPADDD      Y8, Y7, Y7             \
	VPADDD      Y1, Y0, Y0

// NUMBERS leaves the low halves of eight numbers there.
#define NUMBERS \
	ITEMS               \
	VPMULLD Y6, Y0, Y0  \
	VPADDD  Y5, Y0, Y0  \
	VPMAXUD Y0, Y12, Y12

#define REPEAT(written, loop) \
	ADDQ $written, DI \
	SUBQ $8, CX       \
	JGT  loop         \
	JMP  finish

TEXT ·unpackAVX2(SB), NOSPLIT, $0-76
	MOVQ         into+0(FP), DI
	MOVQ         count+16(FP), CX
	MOVQ         packed+24(FP), SI
	MOVQ         lanes+32(FP), AX
	VMOVDQU      (AX), Y9
	VMOVDQU      32(AX), Y10
	VPBROADCASTD 64(AX), Y11
	MOVQ         72(AX), DX
	MOVQ         DX, BX
	SHRQ         $1, BX
	VMOVQ        base+40(FP), X13
	VPBROADCASTD X13, Y5
	VMOVQ        factor+48(FP), X6
	VPBROADCASTD X6, Y6
	VMOVQ        slope+56(FP), X8
	VPBROADCASTD X8, Y8
	VMOVQ        first+64(FP), X7
	VPBROADCASTD X7, Y7
	VPMOVZXBD    laneNumbers<>(SB), Y0
	VPADDD       Y0, Y7, Y7
	VPMULLD      Y8, Y7, Y7
	VPSLLD       $3, Y8, Y8
	VPXOR        Y12, Y12, Y12
	MOVQ         size+8(FP), AX
	CMPQ         AX, $4
	JEQ          words
	JGT          wide
	VPBROADCASTQ lowHalves<>(SB), Y4
	CMPQ         AX, $2
	JEQ          halves
	VPBROADCASTD lowBytes<>(SB), Y4

bytes:
	NUMBERS
	VPSHUFB      Y4, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPUNPCKLDQ   X1, X0, X0
	VMOVQ        X0, (DI)
	REPEAT(8, bytes)

halves:
	NUMBERS
	VPSHUFB Y4, Y0, Y0
	VPERMQ  $0x08, Y0, Y0
	VMOVDQU X0, (DI)
	REPEAT(16, halves)

words:
	NUMBERS
	VMOVDQU Y0, (DI)
	REPEAT(32, words)

wide:
	VPBROADCASTQ X13, Y5

quads:
	ITEMS
	VEXTRACTI128 $1, Y0, X1
	VPMOVSXDQ    X0, Y0
	VPMOVSXDQ    X1, Y1
	VPMULDQ      Y6, Y0, Y0
	VPMULDQ      Y6, Y1, Y1
	VPADDQ       Y5, Y0, Y0
	VPADDQ       Y5, Y1, Y1
	VMOVDQU      Y0, (DI)
	VMOVDQU      Y1, 32(DI)
	REPEAT(64, quads)

finish:
	VEXTRACTI128 $1, Y12, X1
	VPMAXUD      X1, X12, X12
	VPSRLDQ      $8, X12, X1
	VPMAXUD      X1, X12, X12
	VPSRLDQ      $4, X12, X1
	VPMAXUD      X1, X12, X12
	VMOVD        X12, AX
	MOVL         AX, ret+72(FP)
	VZEROUPPER
	RET
