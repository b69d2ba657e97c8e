package catalog

import (
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/configvalue"
)

const (
	typeARN       = "arn"
	typePolicyARN = "policyArn"
)

// kinds check a value of each type of option, and return its canonical spelling. An error reads on from the value.
// Only text and arn let through the * that would widen a policy.
var kinds = map[string]func(string) (string, error){
	"text": func(s string) (string, error) { return s, nil },
	"integer": func(s string) (string, error) {
		n, err := strconv.Atoi(s)
		if err != nil {
			return "", errors.New("is not a whole number")
		}
		return strconv.Itoa(n), nil
	},
	"boolean": func(s string) (string, error) {
		if value, ok := configvalue.Bool(s); ok {
			return strconv.FormatBool(value), nil
		}
		return "", errors.New("is neither true nor false")
	},
	typeARN:       matching(`^arn:aws[a-z-]*:[a-z0-9-]+:[a-z0-9*-]*:(\d{12}|aws|\*)?:[!-~]+$`, "is not an ARN"),
	typePolicyARN: matching(`^arn:aws[a-z-]*:iam::(\d{12}|aws):policy/[\w+=,.@/-]+$`, "is not the ARN of a managed policy"),
	"bucket": func(s string) (string, error) {
		return bucketName(strings.TrimSuffix(strings.TrimPrefix(s, "s3://"), "/"))
	},
	"folder": func(s string) (string, error) { return folderName(strings.Trim(s, "/")) },
	"zoneId": func(s string) (string, error) {
		return zoneID(strings.TrimPrefix(strings.TrimPrefix(s, "/"), "hostedzone/"))
	},
	"domain": func(s string) (string, error) {
		return domainName(strings.ToLower(strings.TrimSuffix(s, ".")))
	},
	"queue":           matching(`^[\w-]{1,80}$`, "is not a queue's name (at most 80 letters, digits, - and _; the last part of its URL or ARN)"),
	"logGroup":        matching(`^[\w./#-]{1,512}$`, "is not a log group's name (letters, digits and _-/.#, and not its ARN)"),
	"instanceProfile": matching(`^[\w+=,.@-]{1,128}$`, "is not an instance profile's name (the last part of its ARN)"),
	"namespace":       kubernetesName(validation.IsDNS1123Label, "is not a namespace's name (at most 63 lower-case letters, digits and -)"),
	"serviceAccount":  kubernetesName(validation.IsDNS1123Subdomain, "is not a service account's name (at most 253 lower-case letters, digits, - and .)"),
}

var (
	bucketName = matching(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`, "is not a bucket's name (3 to 63 lower-case letters, digits, - and ., with no folder and not its ARN)")
	folderName = matching(`^\w[\w.-]*(/\w[\w.-]*)*$`, "is not a folder's name (letters, digits, _, - and ., with / between folders)")
	zoneID     = matching(`^Z[A-Z0-9]{1,31}$`, "is not the ID of a hosted zone")
	domainName = kubernetesName(validation.IsDNS1123Subdomain, "is not a domain name (no scheme, path or *)")
)

func matching(pattern, complaint string) func(string) (string, error) {
	return requiring(regexp.MustCompile(pattern).MatchString, complaint)
}

func kubernetesName(check func(string) []string, complaint string) func(string) (string, error) {
	return requiring(func(s string) bool { return len(check(s)) == 0 }, complaint)
}

func requiring(valid func(string) bool, complaint string) func(string) (string, error) {
	return func(s string) (string, error) {
		if !valid(s) {
			return "", errors.New(complaint)
		}
		return s, nil
	}
}

// scalar returns the text of a JSON string, whole number or boolean.
func scalar(given any) (string, error) {
	switch value := given.(type) {
	case string:
		if value = strings.TrimSpace(value); value != "" {
			return value, nil
		}
		return "", errors.New("is empty")
	case bool:
		return strconv.FormatBool(value), nil
	case json.Number:
		// YAML has already turned 1.10 into 1.1, and rounded what is too long.
		if _, err := value.Int64(); err != nil {
			return "", errors.New("is not a whole number; if it is text, put it in quotes")
		}
		return value.String(), nil
	}
	return "", errors.New("is not a single value")
}
