summary: Manages Step Functions resources as Kubernetes objects
namespace: ack-system
serviceAccounts:
  - name: ack-sfn
options:
  - name: policyArns
    summary: Managed policies for the role, in place of those that the controller's makers recommend
    type: policyArn
    list: true
    default:
      - arn:${partition}:iam::aws:policy/AWSStepFunctionsFullAccess
    example: ["arn:aws:iam::123456789012:policy/ack-sfn"]
  - name: passRoleArns
    summary: Roles that state machines may run as
    type: arn
    pattern: "^arn:[^:]+:iam::[0-9]+:role/.+$"
    list: true
    example: ["arn:aws:iam::123456789012:role/state-machine"]
