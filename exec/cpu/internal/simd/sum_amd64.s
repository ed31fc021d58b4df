#include "textflag.h"

// TWOSUM adds x to sum, and leaves in x exactly what rounding lost. That is NaN after an overflow.
#define TWOSUM(sum, x) \
	VADDPD  x, sum, Y6  \
	VSUBPD  sum, Y6, Y7 \
	VSUBPD  Y7, x, x    \
	VSUBPD  Y7, Y6, Y7  \
	VSUBPD  Y7, sum, Y7 \
	VADDPD  Y7, x, x    \
	VMOVAPD Y6, sum

// ADD adds four values to the pairs (high, low), and collects the bits of any loss in Y4.
#define ADD(offset, high, low) \
	VMOVUPD offset(SI), Y5 \
	TWOSUM(high, Y5)       \
	TWOSUM(low, Y5)        \
	VORPD   Y5, Y4, Y4

TEXT ·sumAVX2(SB), NOSPLIT, $0-25
	MOVQ   sums+0(FP), DI
	MOVQ   values+8(FP), SI
	MOVQ   count+16(FP), CX
	VXORPD Y0, Y0, Y0
	VXORPD Y1, Y1, Y1
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3
	VXORPD Y4, Y4, Y4

loop:
	ADD(0, Y0, Y1)
	ADD(32, Y2, Y3)
	ADDQ $64, SI
	SUBQ $8, CX
	JGT  loop

	VMOVUPD Y0, (DI)
	VMOVUPD Y1, 32(DI)
	VMOVUPD Y2, 64(DI)
	VMOVUPD Y3, 96(DI)

	// A loss of -0.0 is none.
	VPSLLQ $1, Y4, Y4
	VPTEST Y4, Y4
	SETEQ  ret+24(FP)
	VZEROUPPER
	RET
