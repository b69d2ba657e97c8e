apiVersion: v1
kind: Service
metadata:
  name: sample
spec:
  ports:
    - name: http
      port: 80
      targetPort: http
