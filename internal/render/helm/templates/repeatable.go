package templates

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"strings"
	"text/template"
	"time"
)

// now is the time in every chart.
var now = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// certificate has the fields of Sprig's.
type certificate struct{ Cert, Key string }

// repeatable returns the functions that replace those whose result depends on chance, the clock or the machine.
func (m *executor) repeatable(helm template.FuncMap) template.FuncMap {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	inZone, round := helm["dateInZone"].(func(string, any, string) string), helm["durationRound"].(func(any) string)
	dateInZone := func(layout string, date any, zone string) string {
		if zone == "Local" {
			zone = "UTC"
		}
		return inZone(layout, asTime(date), zone)
	}
	placeholder := certificate{placeholderPEM("CERTIFICATE"), placeholderPEM("PRIVATE KEY")}
	return template.FuncMap{
		"randAlpha": m.randomText(letters), "randNumeric": m.randomText(digits), "randAlphaNum": m.randomText(letters + digits),
		"randAscii": m.randomText(letters + digits),
		"randBytes": func(count int) string { return base64.StdEncoding.EncodeToString([]byte(m.randomText(letters)(count))) },
		"randInt":   func(low, high int) int { return low + m.seededRand(fmt.Sprint(low, high)).IntN(high-low) },
		"shuffle":   func(text string) string { return text },
		"uuidv4": func() string {
			hex := m.randomText(digits + "abcdef")(30)
			return hex[:8] + "-" + hex[8:12] + "-4" + hex[12:15] + "-8" + hex[15:18] + "-" + hex[18:]
		},

		"bcrypt":     placeholderHash,
		"htpasswd":   func(user, password string) string { return user + ":" + placeholderHash(password) },
		"encryptAES": func(_, text string) string { return base64.StdEncoding.EncodeToString([]byte(placeholderHash(text))) },

		"genPrivateKey":            func(string) string { return placeholder.Key },
		"genCA":                    func(string, int) certificate { return placeholder },
		"genCAWithKey":             func(_ string, _ int, key string) certificate { return certificate{placeholder.Cert, key} },
		"genSelfSignedCert":        func(string, []any, []any, int) certificate { return placeholder },
		"genSelfSignedCertWithKey": func(_ string, _, _ []any, _ int, key string) certificate { return certificate{placeholder.Cert, key} },
		"genSignedCert":            func(string, []any, []any, int, certificate) certificate { return placeholder },
		"genSignedCertWithKey": func(_ string, _, _ []any, _ int, _ certificate, key string) certificate {
			return certificate{placeholder.Cert, key}
		},
		"buildCustomCert": customCertificate,

		"now":        func() time.Time { return now },
		"ago":        func(date any) string { return now.Sub(asTime(date)).Round(time.Second).String() },
		"dateInZone": dateInZone, "date_in_zone": dateInZone,
		"date":           func(layout string, date any) string { return dateInZone(layout, date, "UTC") },
		"htmlDate":       func(date any) string { return dateInZone(time.DateOnly, date, "UTC") },
		"htmlDateInZone": func(date any, zone string) string { return dateInZone(time.DateOnly, date, zone) },
		"mustToDate":     time.Parse,
		"toDate": func(layout, text string) time.Time {
			date, _ := time.Parse(layout, text) // Sprig gives the zero time too.
			return date
		},
		"durationRound": func(duration any) string {
			if since, ok := duration.(time.Time); ok {
				duration = int64(now.Sub(since))
			}
			return round(duration)
		},
	}
}

// seededRand returns numbers that depend only on the file, and on how often it has asked for the same kind of value. So an edit
// elsewhere changes none of them.
func (m *executor) seededRand(kind string) *rand.Rand {
	if m.randomCalls == nil {
		m.randomCalls = map[string]int{}
	}
	m.randomCalls[kind]++
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendln(nil, m.file, kind, m.randomCalls[kind]))))
}

func (m *executor) randomText(alphabet string) func(int) string {
	return func(count int) string {
		numbers, text := m.seededRand(fmt.Sprint(alphabet, count)), make([]byte, max(count, 0))
		for i := range text {
			text[i] = alphabet[numbers.IntN(len(alphabet))]
		}
		// Left unquoted, a short one could be read as a boolean or a number, which would then happen on every run.
		if len(text) > 0 && strings.Contains(alphabet, "x") {
			text[0] = 'x'
		}
		return string(text)
	}
}

func placeholderPEM(kind string) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: []byte("a placeholder for what the chart generates")}))
}

// placeholderHash changes with a password, and has too few bits to tell which it is.
func placeholderHash(password string) string {
	sum := sha256.Sum256([]byte(password))
	return fmt.Sprintf("$2a$10$placeholder%042x", sum[:2])
}

func customCertificate(cert, key string) (certificate, error) {
	certText, certErr := base64.StdEncoding.DecodeString(cert)
	keyText, keyErr := base64.StdEncoding.DecodeString(key)
	return certificate{string(certText), string(keyText)}, cmp.Or(certErr, keyErr)
}

// asTime reads a date as Sprig does, for which anything else is the present.
func asTime(date any) time.Time {
	switch date := date.(type) {
	case time.Time:
		return date
	case int64:
		return time.Unix(date, 0)
	case int:
		return time.Unix(int64(date), 0)
	}
	return now
}
