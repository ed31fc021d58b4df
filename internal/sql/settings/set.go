package settings

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/data/zone"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

const maxThreads = 4096

// Default is the settings of an engine opened with no options.
func Default() Settings {
	return Settings{
		Device:        Auto,
		Kernels:       AutoTier,
		Fallback:      true,
		FileCache:     true,
		Threads:       runtime.GOMAXPROCS(0),
		MemoryLimit:   hostMemory() / 5 * 4,
		TempDirectory: os.TempDir(),
		ZerosEqual:    true,
	}
}

type setting struct {
	set  func(s *Settings, text string) error
	get  func(s *Settings) any
	copy func(to, from *Settings)
}

func define[T any](field func(*Settings) *T, parse func(string) (T, error)) setting {
	return setting{
		set: func(s *Settings, text string) error {
			parsed, err := parse(text)
			if err == nil {
				*field(s) = parsed
			}
			return err
		},
		get:  func(s *Settings) any { return *field(s) },
		copy: func(to, from *Settings) { *field(to) = *field(from) },
	}
}

var byName = map[string]setting{
	"device":           define(func(s *Settings) *Device { return &s.Device }, parseDevice),
	"fallback":         define(func(s *Settings) *bool { return &s.Fallback }, parseSwitch),
	"verify":           define(func(s *Settings) *bool { return &s.Verify }, parseSwitch),
	"file_cache":       define(func(s *Settings) *bool { return &s.FileCache }, parseSwitch),
	"threads":          define(func(s *Settings) *int { return &s.Threads }, wholeNumber(1, maxThreads)),
	"batch_rows":       define(func(s *Settings) *int { return &s.BatchRows }, wholeNumber(0, batch.MaxRows)),
	"memory_limit":     define(func(s *Settings) *int64 { return &s.MemoryLimit }, parseHostLimit),
	"gpu_memory_limit": define(func(s *Settings) *CardLimit { return &s.GPUMemoryLimit }, parseCardLimit),
	"gpu_kernels":      define(func(s *Settings) *Tier { return &s.Kernels }, parseTier),
	"temp_directory":   define(func(s *Settings) *string { return &s.TempDirectory }, parsePath),
	"timezone":         define(func(s *Settings) **zone.Zone { return &s.TimeZone }, parseZone),
	"signed_zero":      define(func(s *Settings) *bool { return &s.ZerosEqual }, parseSignedZero),
}

// Names lists the settings, sorted.
func Names() []string { return slices.Sorted(maps.Keys(byName)) }

// Set changes the setting of that lower-case name. After an error nothing has changed.
func (s *Settings) Set(name, text string) error {
	found, err := lookup(name)
	if err != nil {
		return err
	}
	if err := found.set(s, text); err != nil {
		return sqlerr.New(sqlerr.Usage, "%s cannot be %q: %w", name, text, err)
	}
	return nil
}

// Get gives a setting as a switch, a count, or else text that Set would take.
func (s *Settings) Get(name string) (value.Value, error) {
	found, err := lookup(name)
	if err != nil {
		return value.Value{}, err
	}
	switch present := found.get(s).(type) {
	case bool:
		if name == "signed_zero" {
			return value.Varchar(map[bool]string{true: "equal", false: "distinct"}[present]), nil
		}
		return value.Bool(present), nil
	case *zone.Zone:
		return value.Varchar(present.Name()), nil
	case int:
		return value.Int(types.BigInt, int64(present)), nil
	case int64:
		return value.Varchar(CardLimit{Bytes: present}.String()), nil
	default:
		return value.Varchar(fmt.Sprint(present)), nil
	}
}

// Reset gives a setting the value that it has in defaults.
func (s *Settings) Reset(name string, defaults Settings) error {
	found, err := lookup(name)
	if err == nil {
		found.copy(s, &defaults)
	}
	return err
}

func lookup(name string) (setting, error) {
	found, known := byName[name]
	if !known {
		err := sqlerr.New(sqlerr.Usage, "there is no setting named %q", name)
		err.Hint = "The settings are " + strings.Join(Names(), ", ") + "."
		return found, err
	}
	return found, nil
}

func parseDevice(text string) (Device, error) {
	device := Device(strings.ToLower(text))
	if !slices.Contains([]Device{Auto, CPU, GPU, Sim}, device) {
		return "", errors.New("choose auto, cpu, gpu or sim")
	}
	return device, nil
}

func parseTier(text string) (Tier, error) {
	tier := Tier(strings.ToLower(text))
	if !slices.Contains([]Tier{AutoTier, ReadyTier, FusedTier}, tier) {
		return "", errors.New("choose auto, ready or fused")
	}
	return tier, nil
}

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "on", "yes", "1":
		return true, nil
	case "false", "off", "no", "0":
		return false, nil
	}
	return false, errors.New("choose true or false")
}

func parseSignedZero(text string) (equal bool, err error) {
	if equal = strings.EqualFold(text, "equal"); !equal && !strings.EqualFold(text, "distinct") {
		return false, errors.New("choose 'distinct' or 'equal'")
	}
	return equal, nil
}

func parseZone(text string) (*zone.Zone, error) {
	found, known := zone.Find([]byte(text))
	if !known {
		return nil, errors.New("give a name such as 'Europe/Oslo', which pg_timezone_names() lists, or an offset such as '+02:00'")
	}
	return found, nil
}

func wholeNumber(least, greatest int) func(string) (int, error) {
	return func(text string) (int, error) {
		number, err := strconv.Atoi(text)
		if err != nil || number < least || number > greatest {
			return 0, fmt.Errorf("give a whole number from %d to %d", least, greatest)
		}
		return number, nil
	}
}

func parsePath(text string) (string, error) {
	if text == "" {
		return "", errors.New("give a folder's path")
	}
	return text, nil
}

var sizeUnits = map[string]float64{
	"": 1, "b": 1, "bytes": 1,
	"k": 1e3, "kb": 1e3, "m": 1e6, "mb": 1e6, "g": 1e9, "gb": 1e9, "t": 1e12, "tb": 1e12,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

func parseSize(text string) (int64, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	digits := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz")
	unit, known := sizeUnits[text[len(digits):]]
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if !known || err != nil || number < 0 || number*unit >= math.MaxInt64 {
		return 0, errors.New("give a size such as '512MB' or '4GiB'")
	}
	return int64(number * unit), nil
}

func parseHostLimit(text string) (int64, error) {
	if digits, isShare := strings.CutSuffix(text, "%"); isShare {
		percent, err := wholeNumber(1, 100)(strings.TrimSpace(digits))
		return hostMemory() / 100 * int64(percent), err
	}
	size, err := parseSize(text)
	if err == nil && size == 0 {
		err = errors.New("give a size above zero")
	}
	return size, err
}

func parseCardLimit(text string) (limit CardLimit, err error) {
	digits, isShare := strings.CutSuffix(text, "%")
	if !isShare {
		limit.Bytes, err = parseSize(text)
		return limit, err
	}
	limit.Percent, err = strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if inRange := limit.Percent >= 0.01 && limit.Percent <= 100; err != nil || !inRange {
		return limit, errors.New("give a share from '0.01%' to '100%'")
	}
	return limit, nil
}
