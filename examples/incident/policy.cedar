@id("signed-rollbacks")
@staged
forbid (principal, action == Action::"kubernetes.deployment.rollback_image.v1", resource);
