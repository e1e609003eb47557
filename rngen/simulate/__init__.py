"""A workload under a load: scenarios, the pods around the controller, charts, tuning and load tests."""
