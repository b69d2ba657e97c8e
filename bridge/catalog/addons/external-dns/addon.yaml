summary: Keeps Route 53 records for Services and Ingresses
namespace: external-dns
serviceAccounts:
  - name: external-dns-sa
options:
  - name: zones
    summary: Route 53 zones that it may change
    type: object
    list: true
    required: true
    example: [{id: Z0123456789ABC, domain: example.com}]
    fields:
      - name: id
        summary: ID of the hosted zone
        type: zoneId
        required: true
        example: Z0123456789ABC
        annotation: external_dns_zone_ids
      - name: domain
        summary: The zone's domain, or the part of it that this cluster manages
        type: domain
        required: true
        example: example.com
        annotation: external_dns_domain_filters
  - name: policy
    summary: Which changes it makes; sync also deletes the records that it owns
    type: text
    choices: [upsert-only, sync, create-only]
    default: upsert-only
    example: sync
    annotation: external_dns_policy
