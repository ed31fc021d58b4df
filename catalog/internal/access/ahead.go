package access

import (
	"context"
	"sync"

	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
)

const mostFoundAhead = 32

// lookup is a search for a URL that began before Find was called.
type lookup struct {
	result func() ([]vfs.Object, error) // it waits
	taken  sync.Once                    // a stream can be read by only one
}

// FindAhead starts on URLs that the statement will pass to Find. It must not be called during a Find.
func (s *System) FindAhead(urls []string) {
	for _, url := range urls {
		network, err := s.Network(url)
		if err != nil || s.ahead[url] != nil || len(s.ahead) == mostFoundAhead {
			continue
		}
		started := &lookup{result: sync.OnceValues(func() (_ []vfs.Object, err error) {
			defer sqlerr.Recover(&err)
			return findObjects(s.statement, network, url)
		})}
		s.ahead[url] = started
		go func() { _, _ = started.result() }()
	}
}

func (s *System) objectsAt(ctx context.Context, network vfs.Network, url string) ([]vfs.Object, error) {
	find := func() ([]vfs.Object, error) { return findObjects(ctx, network, url) }
	if started := s.ahead[url]; started != nil {
		started.taken.Do(func() { find = started.result })
	}
	return find()
}
