# No host is listed, so the runtime is all that the worker's program can reach.
permits:
  fs:
    read: [./rollback.nika, "./runs/**"]
    write: ["./runs/**"]
