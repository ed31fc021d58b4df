package engine

import (
	"io"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/exec/gpu/hal"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/vfs"
	"github.com/gsql/gsql/planner"
)

type config struct {
	settings settings.Settings
	files    catalog.Options
	hooks    *hal.Hooks
	nvrtc    string
	getenv   func(name string) string
	rulesOff bool

	functions map[string]*function.Function // registered; replaced and never changed, since statements share it

	partitioning planner.Partitioning // none if it has no source
	host         Host                 // nil unless the caller is in another language

	onEnd      func(Stats)
	onProgress func(read, total int64)
}

// Option changes an engine or one statement. Tests reach those that the public API lacks by
// conversion, as in gsql.Option(engine.WithRulesOff()).
type Option struct {
	apply      func(*config) error
	engineOnly string // the option's name, if a single statement cannot have it
}

// WithSetting is SET as an option.
func WithSetting(name, text string) Option {
	name = strings.ToLower(name)
	option := Option{apply: func(c *config) error { return c.set(name, text) }}
	if name == "memory_limit" || name == "gpu_memory_limit" {
		option.engineOnly = name
	}
	return option
}

// set refuses a folder that is not there now, and not only when some later query spills.
func (c *config) set(name, text string) error {
	if name == "temp_directory" {
		if info, err := vfs.Disk.Stat(text); err != nil || info.Kind != vfs.Folder {
			return sqlerr.New(sqlerr.Usage, "temp_directory cannot be %q: give a folder that exists", text)
		}
	}
	return c.settings.Set(name, text)
}

// WithFolders confines file access to some folders. With none, it turns file access off.
func WithFolders(folders []string) Option {
	return Option{engineOnly: "file access", apply: func(c *config) error {
		if slices.Contains(folders, "") {
			return sqlerr.New(sqlerr.Usage, `an allowed folder's name is empty; the working directory is "."`)
		}
		c.files.Folders, c.files.NoFiles = folders, len(folders) == 0
		return nil
	}}
}

// WithDatabase names the first database's folder.
func WithDatabase(path string) Option {
	return simpleOption("the database", func(c *config) { c.files.Database = path })
}

// WithReadOnly keeps stored databases from being changed.
func WithReadOnly(on bool) Option {
	return simpleOption("being read-only", func(c *config) { c.files.ReadOnly = on })
}

// WithStdin gives what the path /dev/stdin reads.
func WithStdin(stdin io.Reader) Option {
	return simpleOption("standard input", func(c *config) { c.files.Stdin = stdin })
}

// WithNetwork makes URLs work. The function is called once for each engine.
func WithNetwork(connect func() vfs.Network) Option {
	return simpleOption("the use of URLs", func(c *config) { c.files.Network = connect })
}

// WithNVRTC gives the path of that library. It is no setting, because SQL must not choose what code is loaded.
func WithNVRTC(path string) Option {
	return simpleOption("NVRTC's path", func(c *config) { c.nvrtc = path })
}

// WithEnvironment lets SQL read environment variables. It is for the shell, whose user owns them.
func WithEnvironment(getenv func(name string) string) Option {
	return simpleOption("the environment", func(c *config) { c.getenv = getenv })
}

// WithPartitionBy allows only queries that can be answered on each partition of a source alone.
func WithPartitionBy(source string, keys []string) Option {
	return simpleOption("", func(c *config) { c.partitioning = planner.Partitioning{Source: source, Keys: keys} })
}

// ReportTempDirectory tells the shell a statement's temp_directory, for its own temporary files.
func ReportTempDirectory(to *string) Option {
	return simpleOption("", func(c *config) { *to = c.settings.TempDirectory })
}

// WithHooks makes the GPU or the simulator misbehave, for tests.
func WithHooks(hooks *hal.Hooks) Option {
	return simpleOption("hooks", func(c *config) { c.hooks = hooks })
}

// WithFileLayer wraps every file system that the engine uses, for tests.
func WithFileLayer(layer vfs.Layer) Option {
	return simpleOption("the file layer", func(c *config) { c.files.Layer = layer })
}

// WithRulesOff switches the optimiser's optional rules off, for tests.
func WithRulesOff() Option { return simpleOption("", func(c *config) { c.rulesOff = true }) }

func simpleOption(engineOnly string, change func(*config)) Option {
	return Option{engineOnly: engineOnly, apply: func(c *config) error {
		change(c)
		return nil
	}}
}

func (c *config) apply(options []Option, forStatement bool) error {
	for _, option := range options {
		if forStatement && option.engineOnly != "" {
			return sqlerr.New(sqlerr.Usage, "%s belongs to the engine, and cannot be set for one statement", option.engineOnly)
		}
		if option.apply == nil {
			continue
		}
		if err := option.apply(c); err != nil {
			return err
		}
	}
	return nil
}
