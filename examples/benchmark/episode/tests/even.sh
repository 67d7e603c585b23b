#!/bin/sh
median 4 1 3 2
