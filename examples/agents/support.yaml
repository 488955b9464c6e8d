permissions:
  - { id: delegate, description: Has refunds made., calls: [refunder] }
