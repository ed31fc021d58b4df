//go:build !amd64

package regex

func (*prefilter) skipBlocks([]byte) int { return 0 }
