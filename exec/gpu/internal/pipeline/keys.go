package pipeline

import (
	"fmt"

	"github.com/gsql/gsql/exec/gpu/internal/codegen"
)

// HashKeys writes a well-mixed u64 hash of the keys, NULLs included, and returns its variable.
func HashKeys(k *codegen.Kernel, keys []codegen.Value) string {
	k.Include("keys.cuh")
	hash := k.Name("hash")
	k.Line("u64 %s = 0;", hash)
	for _, key := range keys {
		k.Line("%s = mix_key(%[1]s, (%[2]s) ? NULL_KEY_HASH : %[3]s);", hash, key.Null, k.Hash(key))
	}
	return hash
}

// Same is the condition that two keys are equal, or both NULL.
func Same(k *codegen.Kernel, a, b codegen.Value) string {
	if a.Null == "false" && b.Null == "false" {
		return k.Equal(a, b)
	}
	return fmt.Sprintf("((%s) || (%s) ? (%[1]s) && (%[2]s) : (%[3]s))", a.Null, b.Null, k.Equal(a, b))
}
