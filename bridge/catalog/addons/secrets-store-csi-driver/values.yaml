# The AWS provider signs in with these tokens: the first under IRSA, the second under Pod Identity.
tokenRequests:
  - audience: sts.amazonaws.com
  - audience: pods.eks.amazonaws.com
