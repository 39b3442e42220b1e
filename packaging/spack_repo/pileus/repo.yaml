repo:
  namespace: pileus
  api: v2.0
