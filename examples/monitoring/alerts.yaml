# Prometheus rules for Onceward. Every node reports the store's gauges, so these take the `max`.
groups:
  - name: onceward
    rules:
      - alert: OncewardDown
        expr: up{job="onceward"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A node does not answer, or its configuration is no longer the active one.

      - alert: OncewardUnknown
        expr: max by (tenant) (onceward_unknown_oldest_seconds) > 300
        labels: { severity: critical }
        annotations:
          summary: A change may have applied, and holds its target. Run `onceward list --lifecycle UNKNOWN`.

      - alert: OncewardBreakGlass
        expr: max by (tenant) (onceward_unreviewed_break_glass) > 0
        labels: { severity: critical }
        annotations:
          summary: Somebody broke the glass, and no second person has reviewed that.

      - alert: OncewardRolloutDegraded
        expr: sum by (tenant) (increase(onceward_events_total{kind="degraded"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: A committed change is not rolling out.

      - alert: OncewardReviewWaiting
        expr: max by (tenant) (onceward_awaiting_approval_oldest_seconds) > 1800
        labels: { severity: warning }
        annotations:
          summary: An operation has awaited review for half an hour.

      - alert: OncewardNotificationsStuck
        expr: max by (tenant) (onceward_undelivered_notifications_oldest_seconds) > 600
        labels: { severity: warning }
        annotations:
          summary: A receiver is not taking notifications. They are dropped after 72 hours.

      - alert: OncewardLedgerBehind
        expr: max by (tenant) (onceward_unlogged_events_oldest_seconds) > 300
        labels: { severity: critical }
        annotations:
          summary: Events are not reaching the Merkle log, which may be damaged. Run `onceward ledger verify`.

      - alert: OncewardFrozen
        expr: max by (tenant) (onceward_freezes_oldest_seconds) > 86400
        labels: { severity: warning }
        annotations:
          summary: A freeze has stood for a day.

      - alert: OncewardReloadFailed
        expr: max by (instance) (onceward_reload_failed) == 1
        labels: { severity: warning }
        annotations:
          summary: The configuration file is not the one that is running. The node's log says why.
