#!/bin/sh
median 1000 5 70 300 8
