// Package remote lets an engine read http://, https:// and s3:// URLs, and write to S3. It is a package of its own so that
// a program which does not import it has no S3 client, and no way for SQL to reach the network.
//
//	engine, err := gsql.Open(remote.Enable())
package remote

import (
	"github.com/gsql/gsql"
	"github.com/gsql/gsql/engine"
	"github.com/gsql/gsql/internal/sys/vfs"
	"github.com/gsql/gsql/remote/internal/client"
)

// Enable lets statements use any server that the process can reach, with the credentials of the AWS_* variables and files,
// or of CREATE SECRET. So it is not for SQL that you do not trust. An engine with [gsql.WithFolders] or [gsql.WithoutFiles]
// still reaches no URL.
func Enable() gsql.Option {
	return gsql.Option(engine.WithNetwork(func() vfs.Network { return client.New(client.Options{}) }))
}
