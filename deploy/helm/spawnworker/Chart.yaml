apiVersion: v2
name: spawnworker
description: Decides what appears in a game world, where and when.
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
