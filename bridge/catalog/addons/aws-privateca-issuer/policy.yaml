sources:
  - repository: https://github.com/cert-manager/aws-privateca-issuer
    ref: v1.9.0
    path: README.md
statements:
  - actions: [acm-pca:DescribeCertificateAuthority, acm-pca:GetCertificate, acm-pca:IssueCertificate]
    resources: ["${certificateAuthorityArns}"]
