//go:build !amd64

package codec

func unpackEights[T integer]([]T, *tile, []byte, int) (done int, greatest uint32) { return 0, 0 }
