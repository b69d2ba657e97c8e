apiVersion: pulumi.com/v1
kind: Stack
metadata:
  name: prod-preview
spec:
  # Kargo writes this line. Until it has, the Stack is stalled and runs nothing.
  commit: null
  branch: null
  # Kargo gives the order. A newer commit that fails upstream must not hold this Stack up.
  prerequisites: null
