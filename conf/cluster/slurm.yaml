# Submits jobs= SLURM jobs. The options go to dask_jobqueue.SLURMCluster: cluster.options.queue=short
name: slurm
options:
  cores: 1
  memory: 4GB
  walltime: "02:00:00"
