package addons

import (
	"encoding/json"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/cloudwatch"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/sqs"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
)

const (
	ruleNameLimit = 64
	// A Spot warning gives two minutes, so an older message is of no use.
	retentionSeconds = 300
)

func (b *builder) queue() error {
	name := b.created.QueueName
	events := b.Addon.AWS.Queue.Events
	ruleARNs := make([]string, len(events))
	for i, event := range events {
		ruleARNs[i] = b.account.ARN("events", "rule/"+b.ruleName(event))
	}
	queue, err := sqs.NewQueue(b.ctx, b.name, &sqs.QueueArgs{
		Name:                    pulumi.String(name),
		MessageRetentionSeconds: pulumi.Int(retentionSeconds),
		// EventBridge cannot write to a queue that is encrypted with AWS's KMS key.
		SqsManagedSseEnabled: pulumi.Bool(true),
		Policy:               pulumi.String(queuePolicy(b.account.ARN("sqs", name), ruleARNs)),
		Tags:                 aws.Tags(b.args.Tags),
	}, b.retainedOnExisting())
	if err != nil {
		return err
	}
	b.late[lateQueueURL] = queue.Url
	for _, event := range events {
		if err := b.rule(event, queue); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) rule(event catalog.Event, queue *sqs.Queue) error {
	pattern, err := json.Marshal(struct {
		Source     []string            `json:"source"`
		DetailType []string            `json:"detail-type"`
		Detail     map[string][]string `json:"detail,omitempty"`
	}{[]string{event.Source}, []string{event.DetailType}, event.Detail})
	if err != nil {
		return err
	}
	rule, err := cloudwatch.NewEventRule(b.ctx, b.name+"-"+event.Name, &cloudwatch.EventRuleArgs{
		Name:         pulumi.String(b.ruleName(event)),
		EventPattern: pulumi.String(pattern),
		Tags:         aws.Tags(b.args.Tags),
	}, b.retainedOnExisting())
	if err != nil {
		return err
	}
	target, err := cloudwatch.NewEventTarget(b.ctx, b.name+"-"+event.Name, &cloudwatch.EventTargetArgs{
		Rule:     rule.Name,
		TargetId: pulumi.String("queue"),
		Arn:      queue.Arn,
	}, b.retainedOnExisting())
	b.resources = append(b.resources, target)
	return err
}

func (b *builder) ruleName(event catalog.Event) string {
	return aws.FitName(ruleNameLimit, b.args.Cluster.Name, b.Addon.Name, event.Name)
}

// queuePolicy lets only the add-on's own rules write: a message makes the add-on drain a node.
func queuePolicy(queueARN string, ruleARNs []string) string {
	type statement struct {
		Effect string
		// Principal is * or an object.
		Principal        any
		Action, Resource string
		Condition        map[string]map[string][]string
	}
	statements := []statement{{
		"Deny", "*", "sqs:*", queueARN,
		map[string]map[string][]string{"Bool": {"aws:SecureTransport": {"false"}}},
	}, {
		"Allow", map[string]string{"Service": "events.amazonaws.com"}, "sqs:SendMessage", queueARN,
		map[string]map[string][]string{"ArnEquals": {"aws:SourceArn": ruleARNs}},
	}}
	document, _ := json.Marshal(struct {
		Version   string
		Statement []statement
	}{aws.PolicyVersion, statements}) // Strings, lists and maps always encode.
	return string(document)
}
