version: "2"
run:
  # A tag or a path that matches no file is ignored, so a fork uses this file as it is.
  build-tags: [curl, dev, install, limits, pgbouncer, scaffold, upgrade]
linters:
  enable: [depguard, errorlint, gocritic, misspell, modernize, nilerr, revive, unconvert, usestdlibvars, usetesting]
  settings:
    misspell:
      ignore-rules: [licence, licences]
    # The directions of imports. A package is matched by prefix, or exactly if it ends in $. In the lax mode, the
    # longer of the matching allow and deny entries decides.
    depguard:
      rules:
        mcpapp-imports-only-the-sdk:
          files: ["${config-path}/mcpapp/**"]
          list-mode: strict
          allow: [$gostd, github.com/modelcontextprotocol/go-sdk, github.com/porthole-mcp/porthole/mcpapp]

        standard-library-only:
          files: ["${config-path}/internal/{identity,usererr}/**", "!$test"]
          list-mode: strict
          allow: [$gostd]

        parsers-and-pure-logic:
          files:
            - "${config-path}/apps/approval/{field,workflow}/**"
            - "${config-path}/apps/chart/plot/**"
            - "${config-path}/apps/explorer/{credential,curl,diff,httpmsg,jq,layout,openapi}/**"
            - "${config-path}/internal/{jobs,limit,schema,table,tabular,textutil}/**"
            - "!$test"
          list-mode: lax
          deny:
            - { pkg: database/sql, desc: pure logic imports no database driver }
            - { pkg: github.com/jackc/, desc: pure logic imports no database driver }
            - { pkg: github.com/modelcontextprotocol/, desc: pure logic imports no MCP library }
            - { pkg: github.com/spf13/, desc: pure logic imports no command-line library }
            - { pkg: flag$, desc: pure logic imports no command-line library }
            - { pkg: github.com/porthole-mcp/porthole, desc: pure logic imports only other pure packages }
          allow:
            - github.com/porthole-mcp/porthole/apps/approval/field
            - github.com/porthole-mcp/porthole/apps/chart/plot
            - github.com/porthole-mcp/porthole/apps/explorer/credential
            - github.com/porthole-mcp/porthole/apps/explorer/httpmsg
            - github.com/porthole-mcp/porthole/apps/explorer/layout
            - github.com/porthole-mcp/porthole/internal/identity
            - github.com/porthole-mcp/porthole/internal/jobs
            - github.com/porthole-mcp/porthole/internal/outbound
            - github.com/porthole-mcp/porthole/internal/table
            - github.com/porthole-mcp/porthole/internal/tabular
            - github.com/porthole-mcp/porthole/internal/textutil
            - github.com/porthole-mcp/porthole/internal/usererr

        sql-belongs-to-stores:
          files: ["${config-path}/apps/explorer/sender/**", "!$test"]
          deny:
            - { pkg: github.com/jackc/, desc: the SQL is in the packages connection and exchange }

        below-the-server:
          files:
            - "${config-path}/{apps,internal}/**"
            - "!${config-path}/internal/{admin,app/apptest,auth,doctor,server}/**"
            - "!$test"
          deny:
            - { pkg: github.com/porthole-mcp/porthole/internal/admin, desc: this is part of the server }
            - { pkg: github.com/porthole-mcp/porthole/internal/auth, desc: this is part of the server }
            - { pkg: github.com/porthole-mcp/porthole/internal/config, desc: this is part of the server }
            - { pkg: github.com/porthole-mcp/porthole/internal/doctor, desc: this is part of the server }
            - { pkg: github.com/porthole-mcp/porthole/internal/server, desc: this is part of the server }

        below-the-contract:
          files:
            - "${config-path}/internal/**"
            - "!${config-path}/internal/{admin,app,auth,codegen,doctor,server}/**"
            - "!$test"
          deny:
            - { pkg: github.com/porthole-mcp/porthole/internal/app, desc: use the leaf package that it re-exports }

        only-main-lists-apps:
          files: ["${config-path}/internal/**"]
          deny:
            - { pkg: github.com/porthole-mcp/porthole/apps/, desc: only cmd/porthole/apps.go names apps }

        only-main-embeds-files:
          files: ["${config-path}/{apps,internal}/**", "!${config-path}/internal/app/apptest/**", "!$test"]
          deny:
            - { pkg: github.com/porthole-mcp/porthole$, desc: main passes the embedded files to the server }

        rigs-are-never-imported:
          files: ["${config-path}/{apps,cmd,internal}/**"]
          deny:
            - { pkg: github.com/porthole-mcp/porthole/test/, desc: a fork has no test directory }

        # depguard cannot express "any other app", so each app has a rule. TestAppsAreIndependent also covers new apps.
        approval-is-private:
          files: ["${config-path}/apps/**", "!${config-path}/apps/approval/**"]
          deny:
            - { pkg: github.com/porthole-mcp/porthole/apps/approval$, desc: an app never imports another }
            - { pkg: github.com/porthole-mcp/porthole/apps/approval/, desc: an app never imports another }
        chart-is-private:
          files: ["${config-path}/apps/**", "!${config-path}/apps/chart/**"]
          deny:
            - { pkg: github.com/porthole-mcp/porthole/apps/chart$, desc: an app never imports another }
            - { pkg: github.com/porthole-mcp/porthole/apps/chart/, desc: an app never imports another }
        explorer-is-private:
          files: ["${config-path}/apps/**", "!${config-path}/apps/explorer/**"]
          deny:
            - { pkg: github.com/porthole-mcp/porthole/apps/explorer$, desc: an app never imports another }
            - { pkg: github.com/porthole-mcp/porthole/apps/explorer/, desc: an app never imports another }
        hello-is-private:
          files: ["${config-path}/apps/**", "!${config-path}/apps/hello/**"]
          deny:
            - { pkg: github.com/porthole-mcp/porthole/apps/hello$, desc: an app never imports another }
            - { pkg: github.com/porthole-mcp/porthole/apps/hello/, desc: an app never imports another }
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      # This parser's input is a command line.
      - { path: ^apps/explorer/curl/, linters: [depguard], text: spf13/pflag }
formatters:
  enable: [goimports]
  settings:
    goimports:
      local-prefixes: [github.com/porthole-mcp/porthole]
