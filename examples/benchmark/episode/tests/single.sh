#!/bin/sh
median 7
