package regex

import "golang.org/x/sys/cpu"

// skipBlocks passes over places at which no window starts, 32 at a time.
func (f *prefilter) skipBlocks(s []byte) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return skipBlocksAVX2(&f.byHalves, s)
}

//go:noescape
func skipBlocksAVX2(masks *[6][2][16]uint8, s []byte) int
