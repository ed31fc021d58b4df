#include "textflag.h"

// Keeps in Y0 the buckets that allow the bytes at that place of 32 windows. Y3 holds 0x0f in each byte.
#define PLACE(place, lows, highs) \
	VMOVDQU place(SI)(AX*1), Y1 \
	VPSRLW  $4, Y1, Y2          \
	VPAND   Y3, Y1, Y1          \
	VPAND   Y3, Y2, Y2          \
	VPSHUFB Y1, lows, Y1        \
	VPSHUFB Y2, highs, Y2       \
	VPAND   Y1, Y0, Y0          \
	VPAND   Y2, Y0, Y0

// func skipBlocksAVX2(masks *[6][2][16]uint8, s []byte) int
TEXT ·skipBlocksAVX2(SB), NOSPLIT, $0-40
	MOVQ masks+0(FP), DI
	MOVQ s_base+8(FP), SI
	MOVQ s_len+16(FP), CX
	SUBQ $37, CX          // a block reads 32 + 5 bytes
	XORL AX, AX

	MOVL           $0x0f, DX
	VMOVD          DX, X3
	VPBROADCASTB   X3, Y3
	VBROADCASTI128 0(DI), Y4
	VBROADCASTI128 16(DI), Y5
	VBROADCASTI128 32(DI), Y6
	VBROADCASTI128 48(DI), Y7
	VBROADCASTI128 64(DI), Y8
	VBROADCASTI128 80(DI), Y9
	VBROADCASTI128 96(DI), Y10
	VBROADCASTI128 112(DI), Y11
	VBROADCASTI128 128(DI), Y12
	VBROADCASTI128 144(DI), Y13
	VBROADCASTI128 160(DI), Y14
	VBROADCASTI128 176(DI), Y15

block:
	CMPQ      AX, CX
	JGT       done
	VPCMPEQB  Y0, Y0, Y0
	PLACE(0, Y4, Y5)
	PLACE(1, Y6, Y7)
	PLACE(2, Y8, Y9)
	PLACE(3, Y10, Y11)
	PLACE(4, Y12, Y13)
	PLACE(5, Y14, Y15)
	VPXOR     Y1, Y1, Y1
	VPCMPEQB  Y0, Y1, Y0
	VPMOVMSKB Y0, DX
	XORL      $-1, DX
	JNZ       found
	ADDQ      $32, AX
	JMP       block

found:
	BSFL DX, DX
	ADDQ DX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
