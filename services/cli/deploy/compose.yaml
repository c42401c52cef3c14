name: ohmcp

services:
  ohmcp:
    build:
      context: ../../..
      dockerfile: services/cli/deploy/Dockerfile
    image: ohmcp
    # Reaps what servers leave behind.
    init: true
    restart: unless-stopped
    # The daemon lets calls in flight finish first.
    stop_grace_period: 30s
    ports:
      # Plain HTTP, so for this machine only. Put a TLS proxy in front before you publish it further.
      - 127.0.0.1:18080:18080
    volumes:
      - state:/data
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  state:
