package drain

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCredentialsThatExpireDuringADrain(t *testing.T) {
	for name, c := range map[string]struct {
		// refusals is how often STS refuses the credentials.
		refusals int
		timeout  time.Duration
		want     string
	}{
		"renewed in time, they let it go on":       {refusals: 3, timeout: time.Hour},
		"never renewed, they are named as a cause": {refusals: 3, want: "the AWS credentials do not work: ExpiredToken\nRenew them. " + tryAgain},
		"while they work, the cluster is at fault": {timeout: time.Hour, want: unreachable(errors.New("Unauthorized")).Error()},
	} {
		t.Run(name, func(t *testing.T) {
			var warnings []string
			asked := 0
			d := &drain{warn: func(m string) { warnings = append(warnings, m) }, aws: func(context.Context, ...string) ([]byte, error) {
				if asked++; asked <= c.refusals {
					return nil, errors.New("ExpiredToken")
				}
				return nil, nil
			}}
			err := d.await(t.Context(), time.Now().Add(c.timeout), func(context.Context) ([]leftover, error) {
				if asked <= c.refusals {
					return nil, unreachable(errors.New("Unauthorized"))
				}
				return nil, nil
			})
			if c.want != "" {
				assert.EqualError(t, err, c.want)
				return
			}
			require.NoError(t, err)
			require.Len(t, warnings, 1)
			assert.Contains(t, warnings[0], "aws sso login")
		})
	}
}
