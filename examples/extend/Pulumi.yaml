name: extend
runtime: go
config:
  # What main.go publishes, for check and diff, which do not run it. The values are examples.
  fromCode:
    value:
      annotations:
        orders_queue_url: https://sqs.${stack.region}.amazonaws.com/123456789012/orders
        orders_iam_role_arn: arn:aws:iam::123456789012:role/orders
        orders_namespace: shop
        orders_service_account: orders
