package catalog

import (
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/credential"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// CreateSecret keeps credentials in memory, for all of the engine's connections. No rollback undoes it.
func (s *Snapshot) CreateSecret(secret credential.Secret, onConflict schema.OnConflict) error {
	network, err := s.catalog.files.Network("a secret")
	if err != nil {
		return err
	}
	added, err := network.AddSecret(secret, onConflict == schema.Replace)
	if err == nil && !added && onConflict == schema.Fail {
		return sqlerr.New(sqlerr.Usage, "secret %q already exists: use CREATE OR REPLACE SECRET", secret.Name)
	}
	return err
}

// DropSecret forgets one.
func (s *Snapshot) DropSecret(name string, ifExists bool) error {
	network, err := s.catalog.files.Network("a secret")
	if err == nil && !network.DropSecret(name) && !ifExists {
		return sqlerr.New(sqlerr.Name, "secret %q does not exist", name)
	}
	return err
}
