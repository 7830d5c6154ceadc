# Joins a running Dask cluster: cluster.address=tcp://host:8786
name: scheduler
