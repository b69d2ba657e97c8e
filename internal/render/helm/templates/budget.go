package templates

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/templatefunc"
)

// The limits on one release.
const (
	maxOutput   = 32 << 20
	maxValue    = 32 << 20
	maxSteps    = 2_000_000
	maxIncludes = 1000
	maxNesting  = 250
	maxAsked    = 500
	// step is the work of a function call, or of a turn of a loop. Handling a byte is 1.
	step = 256
)

// ErrLimit marks the errors of a chart that Helm might render, given the time and the memory.
var ErrLimit = errors.New("past the limit")

var (
	errOutput   = fmt.Errorf("the output is %w of %d MiB for one release; split the chart", ErrLimit, maxOutput>>20)
	errValue    = fmt.Errorf("a value is %w of %d MiB or %d levels; look for one that doubles, or holds itself", ErrLimit, maxValue>>20, maxNesting)
	errSteps    = fmt.Errorf("the templates are %w of %d steps for one release; look for a loop that runs away", ErrLimit, maxSteps)
	errIncludes = fmt.Errorf("includes are %w of %d levels; look for a template that includes itself", ErrLimit, maxIncludes)
	errNesting  = fmt.Errorf("the template is %w of %d nested or chained blocks; split it", ErrLimit, maxNesting)
)

var valueLimit = templatefunc.Limit{Bytes: maxValue, Levels: maxNesting, TooLarge: errValue, TooDeep: errValue}

// A budget counts work and not time, so that a chart is refused on every machine or on none.
type budget struct {
	work, output int
	refusal      error
}

func (b *budget) spend(work int) error {
	if b.work += work; b.work > maxSteps*step {
		b.refusal = cmp.Or(b.refusal, errSteps)
	}
	return b.refusal
}

// must ends the call of a template's function, whose panic text/template returns as an error.
func (b *budget) must(err error) {
	if err != nil {
		b.refusal = cmp.Or(b.refusal, err)
		panic(err)
	}
}

// printable passes on a value that is about to be printed.
func (b *budget) printable(value reflect.Value) reflect.Value {
	if value.IsValid() && value.Kind() != reflect.String {
		b.must(b.spend(b.addSize(0, value.Interface())))
	}
	return value
}

func (b *budget) addSize(bytes int, value any) int {
	bytes, err := valueLimit.Size(bytes, value)
	b.must(err)
	return bytes
}

// A writer adds the output of one template to a buffer, where it begins at start.
type writer struct {
	*budget
	buffer *[]byte
	start  int
}

func (w *writer) Write(text []byte) (int, error) {
	work := len(text)
	if work == 0 {
		work = step
	} else if work+len(*w.buffer)-w.start > maxOutput {
		w.refusal = cmp.Or(w.refusal, errOutput)
	}
	if err := w.spend(work); err != nil {
		return 0, err
	}
	*w.buffer = append(*w.buffer, text...)
	return len(text), nil
}
