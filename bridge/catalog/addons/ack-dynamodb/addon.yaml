summary: Manages DynamoDB resources as Kubernetes objects
namespace: ack-system
serviceAccounts:
  - name: ack-dynamodb
options:
  - name: policyArns
    summary: Managed policies for the role, in place of those that the controller's makers recommend
    type: policyArn
    list: true
    default:
      - arn:${partition}:iam::aws:policy/AmazonDynamoDBFullAccess
    example: ["arn:aws:iam::123456789012:policy/ack-dynamodb"]
