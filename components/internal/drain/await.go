package drain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// errAgain asks for another pass, although nothing is left.
var errAgain = errors.New("again")

// A final error is one that another pass would not mend.
type final struct{ error }

// await repeats a pass until it leaves nothing. It gives up at the deadline, or when passes keep failing.
func (d *drain) await(ctx context.Context, deadline time.Time, pass func(context.Context) (left []string, err error)) error {
	var (
		answered = time.Now()
		said     time.Time
		before   []string
	)
	for {
		left, err := pass(ctx)
		now := time.Now()
		if end, ok := errors.AsType[final](err); ok {
			return end.error
		}
		switch {
		case errors.Is(err, errAgain):
			answered = now
		case err != nil && (now.Sub(answered) >= d.patience || now.After(deadline)):
			return err
		case err != nil:
		case len(left) == 0:
			return nil
		case now.After(deadline):
			return fmt.Errorf("after %s, these have not gone:%s\nMend the controller that should remove each, or remove it yourself, "+
				"or raise teardown.timeout. %s", d.timeout, bullets(left), tryAgain)
		default:
			if answered = now; !slices.Equal(left, before) || now.Sub(said) >= time.Minute {
				d.say(progress(left, deadline.Sub(now)))
				said, before = now, left
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(d.pause):
		}
	}
}

func progress(left []string, remaining time.Duration) string {
	const shown = 3
	text := strings.Join(left[:min(len(left), shown)], "; ")
	if len(left) > shown {
		text += fmt.Sprintf("; and %d more", len(left)-shown)
	}
	return fmt.Sprintf("waiting up to %s for %s", remaining.Round(time.Second), text)
}
