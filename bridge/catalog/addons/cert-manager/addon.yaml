summary: Issues and renews TLS certificates
namespace: cert-manager
serviceAccounts:
  - name: cert-manager
options:
  - name: zones
    summary: Route 53 zones for DNS-01 challenges; without any, the role can do nothing
    type: object
    list: true
    example: [{id: Z0123456789ABC, domain: example.com}]
    fields:
      - name: id
        summary: ID of the hosted zone
        type: zoneId
        required: true
        example: Z0123456789ABC
      - name: domain
        summary: The zone's domain, or the part of it that this cluster may change
        type: domain
        required: true
        example: example.com
