#!/bin/sh
echo "joining demo.k8s.local"
