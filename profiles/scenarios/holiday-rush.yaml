# Tickets for a holiday weekend go on sale, and within two minutes the bookings grow sixteenfold.
workload: api-reserves
duration: 50m
load:
  requests:
    cpuPerRequest: 5ms
    ramp: {0s: 115, 3m: 115, 3m15s: 1500, 5m: 1850, 12m: 1700, 20m: 600, 28m: 250, 35m: 150}
expect:
  maxOverloadSeconds: 60
  maxDirectionChanges: 1
