package expand

import (
	"cmp"
	"fmt"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/templatefunc"
)

// Step is the work of one function call or one turn of a loop. Handling a byte is 1.
const Step = 256

const (
	maxOutputBytes    = 2 << 20
	maxSetOutputBytes = 256 << 20
	maxValueBytes     = 16 << 20
	maxDepth          = 100
	maxActions        = 10_000
	maxBlocks         = 500
	maxSteps          = 1_000_000
	maxSetSteps       = 20_000_000
)

var (
	errOutput    = fmt.Errorf("the template's output is %w of %d MiB for one string", manifest.ErrLimit, maxOutputBytes>>20)
	errSetOutput = fmt.Errorf("the output is %w of %d MiB for one set; split the set, or narrow its generators", manifest.ErrLimit, maxSetOutputBytes>>20)
	errValue     = fmt.Errorf("a value in the template is %w of %d MiB", manifest.ErrLimit, maxValueBytes>>20)
	errDepth     = fmt.Errorf("nesting is %w of %d levels; look for a template or a value that includes itself", manifest.ErrLimit, maxDepth)
	errActions   = fmt.Errorf("the template is %w of %d actions in one string", manifest.ErrLimit, maxActions)
	errBlocks    = fmt.Errorf("the template is %w of %d nested or chained blocks", manifest.ErrLimit, maxBlocks)
	errSteps     = fmt.Errorf("the template is %w of %d steps for one Application; look for a loop that runs away", manifest.ErrLimit, maxSteps)
	errSetSteps  = fmt.Errorf("rendering is %w of %d steps for one set; split the set", manifest.ErrLimit, maxSetSteps)
)

var valueLimit = templatefunc.Limit{Bytes: maxValueBytes, Levels: maxDepth, TooLarge: errValue, TooDeep: errDepth}

// A Budget counts work and not time, so that input is refused on every machine or on none. Once it has refused,
// it goes on refusing.
type Budget struct {
	work, setWork, output int64
	refusal               error
}

// Begin starts the allowance of another Application.
func (b *Budget) Begin() { b.work = 0 }

// Refusal is the limit that was passed, if one was.
func (b *Budget) Refusal() error { return b.refusal }

// Spent is the work of the set so far.
func (b *Budget) Spent() int { return int(b.setWork) }

// Spend counts work for the current Application.
func (b *Budget) Spend(work int) error {
	if b.work += int64(work); b.work > maxSteps*Step {
		return b.refuse(errSteps)
	}
	return b.SpendOnSet(work)
}

// SpendOnSet counts work that belongs to no one Application.
func (b *Budget) SpendOnSet(work int) error {
	if b.setWork += int64(work); b.setWork > maxSetSteps*Step {
		return b.refuse(errSetSteps)
	}
	return b.refusal
}

// Keep counts output, the generators' parameters included, which stays in memory until the set is rendered.
func (b *Budget) Keep(bytes int) error {
	if b.output += int64(bytes); b.output > maxSetOutputBytes {
		return b.refuse(errSetOutput)
	}
	return b.SpendOnSet(bytes)
}

func (b *Budget) refuse(err error) error {
	b.refusal = cmp.Or(b.refusal, err)
	return b.refusal
}

// Weigh counts a value as if it were written out.
func (b *Budget) Weigh(value any) error {
	bytes, err := valueLimit.Size(0, value)
	if err != nil {
		return b.refuse(err)
	}
	return b.Spend(bytes)
}
