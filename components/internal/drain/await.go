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

// A permanentError is one that another pass would not mend.
type permanentError struct{ error }

// A leftover is something that has yet to go, with the command that would remove it if there is one.
type leftover struct{ what, command string }

func (l leftover) String() string {
	if l.command == "" {
		return l.what
	}
	return l.what + ": " + l.command
}

// await repeats a pass until it leaves nothing. It gives up at the deadline, or when passes keep failing although
// the credentials are good.
func (d *drain) await(ctx context.Context, deadline time.Time, pass func(context.Context) (left []leftover, err error)) error {
	var (
		answered = time.Now()
		said     time.Time
		before   []leftover
	)
	for {
		left, err := pass(ctx)
		now := time.Now()
		if end, ok := errors.AsType[permanentError](err); ok {
			return end.error
		}
		switch {
		case errors.Is(err, errAgain):
			answered = now
		case err != nil && (now.Sub(answered) >= d.retryFor || now.After(deadline)):
			expired := d.checkCredentials(ctx)
			if expired == nil {
				return err
			}
			if err := d.awaitCredentials(ctx, deadline, expired); err != nil {
				return err
			}
			answered = time.Now()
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
		if err := sleep(ctx, d.pause); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

func progress(left []leftover, remaining time.Duration) string {
	const shown = 3
	var names []string
	for _, l := range left[:min(len(left), shown)] {
		names = append(names, l.what)
	}
	text := strings.Join(names, "; ")
	if len(left) > shown {
		text += fmt.Sprintf("; and %d more", len(left)-shown)
	}
	return fmt.Sprintf("waiting up to %s for %s", remaining.Round(time.Second), text)
}
