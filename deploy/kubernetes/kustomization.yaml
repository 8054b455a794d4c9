apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - deployment.yaml
  - service.yaml
  - service-monitor.yaml
  - prometheus-rule.yaml
  - dashboards.yaml

configMapGenerator:
  - name: redis-skew-exporter
    files: [config.yml]

labels:
  - pairs:
      app.kubernetes.io/name: redis-skew-exporter

images:
  # Add newName, with the registry that you pushed the image to.
  - name: redis-skew-exporter
    newTag: 0.1.0
