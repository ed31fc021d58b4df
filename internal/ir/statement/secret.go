package statement

import (
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/credential"
)

// CreateSecret is CREATE SECRET, whose options are not yet checked.
type CreateSecret struct {
	planless
	Secret     credential.Secret
	OnConflict schema.OnConflict
}

// DropSecret is DROP SECRET. The name is in lower case.
type DropSecret struct {
	planless
	Name     string
	IfExists bool
}
