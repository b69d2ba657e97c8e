name: late
runtime: yaml
resources:
  network:
    type: gitops-bridge:index:Network
  admin:
    type: gitops-bridge:index:Role
    properties:
      clusterName: late
      oidcProviderArn: arn:aws:iam::123456789012:oidc-provider/oidc.example.com
      namespace: ci
      serviceAccount: runner
  platform:
    type: gitops-bridge:index:Platform
    properties:
      environment: dev
      defaults:
        annotations: {forgotten: "yes"}
        tags: {Owner: platform, Vpc: "${network.vpcId}"}
      environments:
        dev: '{"annotations": {"forgotten": null}}'
      network:
        existing:
          vpcId: ${network.vpcId}
          privateSubnetIds: ${network.privateSubnetIds}
      cluster:
        version: "1.35"
        admins: ["${admin.arn}"]
      addons:
        velero: {bucket: "backups-${network.vpcId}"}
      roles:
        app:
          namespace: shop
          serviceAccount: app
          policy:
            Statement:
              - {Effect: Allow, Action: "sts:AssumeRole", Resource: "${admin.arn}"}
      gitops:
        argocd: {install: false}
        repos:
          workload: {url: "git@${network.vpcId}.example.com:shop.git"}
      credentials:
        repos:
          workload:
            sshPrivateKey:
              fn::secret: "-----BEGIN PRIVATE KEY-----\n${admin.name}"
      contract:
        baseDomain: ${network.vpcId}.example.com
      annotations:
        admin_role: ${admin.arn}
outputs:
  vpcId: ${network.vpcId}
  admin: ${admin.arn}
  annotations: ${platform.annotations}
