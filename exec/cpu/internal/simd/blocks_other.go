//go:build !amd64

package simd

func keepRangeBlocks[T Narrow](_, _ []int32, _ []T, _ int32, _ uint32) (done, count int) { return 0, 0 }

func keepMemberBlocks[T Narrow](_, _ []int32, _ []T, _ int32, _ uint32, _ []uint64) (done, count int) {
	return 0, 0
}

func sumBlocks(*PartialSums, []float64) bool { return false }
