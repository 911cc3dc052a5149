services:
  soundings:
    build: .
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    # Every variable in .env reaches the container.
    env_file: [.env]
    # For a model server on the host: SOUNDINGS_LLM_URL=http://host.docker.internal:11434/v1
    extra_hosts: ["host.docker.internal:host-gateway"]
    environment:
      SOUNDINGS_HOME: /data
      DATABASE_URL: postgres://soundings@database/soundings
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes: [data:/data]
    depends_on:
      database: {condition: service_healthy}

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: soundings
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=soundings]
      interval: 5s

volumes:
  data:
  database:
