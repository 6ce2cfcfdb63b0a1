function varargout = tidemark(varargin)
%TIDEMARK Keeps all stations' current readings sorted, with exact quantiles.
%
%   [h, backend] = tidemark('create', NAME, VALUE, ...)
%       Options: 'quantiles' (up to 16 percentages; [1 5 25 50 75 95 99]),
%       'backend' ('auto', 'cuda' or 'cpu'), 'device' (a card, from 0) and
%       'precision' ('auto', 'single' or 'double').
%
%   [q, count] = tidemark('update', h, station, readings)
%       Replaces all readings of a station, which is a number from 1; []
%       withdraws them. q is a row of quantiles, and count the readings held.
%
%   [q, count] = tidemark('update_file', h, station, file, offset, count, class)
%       The same with count numbers from a binary file, from byte offset on.
%       class is optional: 'single', 'double', 'int16' and so on.
%
%   [q, count] = tidemark('quantiles', h)
%   [values, stations] = tidemark('sorted', h)
%   m = tidemark('memory', h)
%   tidemark('close', h)
%
%   Results are single until a reading needs more digits, and double from
%   then on. 'precision' fixes the class. NaN and Inf are dropped.

error('tidemark:missing', 'the compiled gateway is not beside this file');
end
