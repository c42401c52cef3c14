# From the project's root: docker build -f services/cli/deploy/Dockerfile -t ohmcp .
FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack --ignore-scripts --pack-destination /tmp

FROM node:24-slim
COPY --from=build /tmp/ohmcp-*.tgz /tmp/
RUN npm install --global /tmp/ohmcp-*.tgz && rm -rf /tmp/ohmcp-*.tgz /root/.npm \
  && install -d -o node -g node -m 700 /data
COPY services/cli/deploy/config.json /etc/ohmcp.json
ENV OHMCP_HOME=/data OHMCP_DEFAULT_CONFIG=/etc/ohmcp.json
USER node
WORKDIR /data
VOLUME /data
EXPOSE 18080
# It asks on the local socket, so it holds whatever "listen" says.
HEALTHCHECK CMD ["ohmcp", "status", "--json"]
ENTRYPOINT ["ohmcp"]
CMD ["serve"]
